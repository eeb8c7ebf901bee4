"""The versions of an item: what differs between them, conflicts, and going back."""
