"""What several parts need. It imports none of them."""
