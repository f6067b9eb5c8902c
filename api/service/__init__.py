"""What `serve` keeps running: the web server, a worker process and a local Label Studio."""
