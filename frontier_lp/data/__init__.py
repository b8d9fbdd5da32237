"""Reading files, and the validated, labelled sample that every model starts from."""
