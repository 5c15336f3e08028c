"""From a table as it comes to a network's inputs: columns, then cells, then inputs."""
