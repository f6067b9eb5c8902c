"""Language models that run on this machine, and are fetched when they are first used."""
