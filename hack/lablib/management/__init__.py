"""The management cluster and the providers in it."""
