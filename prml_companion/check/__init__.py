"""The line checker."""
