"""The pages that list and edit items of any kind, and show their history."""
