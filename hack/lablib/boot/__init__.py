"""The booted lab: servers that run Linux, and a network that carries their packets."""
