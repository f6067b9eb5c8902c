"""The speed of every feature, through the command line, the API and the pages."""
