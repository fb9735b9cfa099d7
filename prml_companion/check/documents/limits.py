"""How large a document may be."""

#: Characters of text in one note; for a notebook, in its Markdown cells.
MAX_CHARACTERS = 2_000_000
#: Bytes of one file. A notebook's pictures count here only.
MAX_BYTES = 50_000_000
#: Quotes, lists or directives inside one another.
MAX_NESTING = 20

TOO_LONG = f"the note has more than {MAX_CHARACTERS:,} characters of text: split it"
TOO_LARGE = f"the file is larger than {MAX_BYTES // 10**6} MB"
TOO_DEEP = f"quotes, lists or directives are nested more than {MAX_NESTING} deep"
