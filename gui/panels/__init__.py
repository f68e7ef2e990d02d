"""The dock and its pages: collect parameters, start a task, show the result."""
