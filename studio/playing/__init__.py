"""Playing runs to their end. Workers claim conversations, play them, and write in batches."""
