"""The pages of runs and their conversations, live or finished."""
