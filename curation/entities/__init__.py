"""Named entities: places, organisations, products, laws and the like. Found when asked for, and stored."""
