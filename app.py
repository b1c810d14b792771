"""`python app.py` starts the web app, and takes the flags of `backprop-tutor serve`."""

from tutor.cli.serve import serve

if __name__ == "__main__":
    serve()
