"""The dock and dialogs: collect parameters, start a task, show the result."""
