"""Starting work again from outside its session."""
