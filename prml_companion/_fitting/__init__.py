"""The searches that every model's fit shares."""
