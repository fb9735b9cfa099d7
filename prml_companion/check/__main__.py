"""``python -m prml_companion.check`` is ``prml-check``."""

import sys

from prml_companion.check.cli import main

if __name__ == "__main__":
    sys.exit(main())
