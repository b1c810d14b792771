"""From what people type to an expression: spelling, then tokens, then the grammar, then shapes."""
