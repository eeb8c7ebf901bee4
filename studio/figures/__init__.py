"""What runs add up to, for the pages that show it: totals, changes, trends and charts."""
