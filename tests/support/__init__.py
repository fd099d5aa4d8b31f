"""What the tests share. Each module's docstring shows how to use it; conftest.py has fixtures."""
