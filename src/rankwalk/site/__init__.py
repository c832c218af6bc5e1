"""The site where experts submit and the owner runs the rounds. See docs/site.md."""
