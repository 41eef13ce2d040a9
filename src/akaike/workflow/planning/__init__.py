"""What a run should produce, and what its jobs need from the machine."""
