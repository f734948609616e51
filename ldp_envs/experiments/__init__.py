"""Running agents, storing the results and drawing them."""
