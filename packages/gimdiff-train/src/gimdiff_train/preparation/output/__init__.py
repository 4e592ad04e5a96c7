"""Write a dataset's files."""
