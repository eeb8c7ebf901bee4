"""What Greenroom stands on: its settings, its data folder and its services."""
