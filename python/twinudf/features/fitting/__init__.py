"""What fitting does on either engine, and what it leaves."""
