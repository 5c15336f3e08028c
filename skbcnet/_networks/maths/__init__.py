"""The network itself: layers, losses, optimisers and schedules."""
