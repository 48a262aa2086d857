"""Plays the guests that the lab's hypervisor never boots, so that Cluster API sees Nodes."""
