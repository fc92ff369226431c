"""Work inside an agent: install a hook, and answer it whenever the app compacts."""
