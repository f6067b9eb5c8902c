"""What the routes and the pages share: the app, signing in, errors and parameters."""
