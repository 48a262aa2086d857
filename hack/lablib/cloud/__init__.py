"""Configures, starts and queries the OpenStack services."""
