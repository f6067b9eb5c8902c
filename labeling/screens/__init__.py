"""What a reviewer sees: the label configs beside this file, and the task data and suggestions that fill them."""
