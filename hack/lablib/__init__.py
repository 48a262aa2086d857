"""The sources of `hack/lab`."""
