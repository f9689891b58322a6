"""The models. Each scores every role for a pair of pages."""
