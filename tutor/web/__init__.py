"""The web app: a factory and thin blueprints."""
