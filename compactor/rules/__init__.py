"""The user's standing rules: finding them, and quoting each with all that governs it."""
