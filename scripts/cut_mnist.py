"""Rebuild the shipped part of MNIST from a folder of its IDX files: python scripts/cut_mnist.py FOLDER"""

from pathlib import Path

import click
import numpy as np

from tutor.training.data import SHIPPED, load


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def cut(folder: Path) -> None:
    data = load("mnist-small", folder)
    np.savez_compressed(
        SHIPPED,
        images=np.concatenate([data.train.images, data.validation.images]),
        labels=np.concatenate([data.train.labels, data.validation.labels]),
        test_images=data.test.images,
        test_labels=data.test.labels,
    )
    click.echo(f"Wrote {SHIPPED}: {SHIPPED.stat().st_size:,} bytes.")


if __name__ == "__main__":
    cut()
