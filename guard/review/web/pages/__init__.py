"""The pages of the console. They are rendered here, and load nothing from other hosts."""
