"""A search that begins at the fit of a nested model."""

from dataclasses import replace

import numpy as np

from akaike.arrays import Floats
from akaike.boundary.fits import Fits, Trouble, flag
from akaike.kinds.regression.blueprint import Blueprint
from akaike.kinds.regression.fitting.batch import Batch
from akaike.kinds.regression.fitting.routes import fit_from
from akaike.kinds.regression.fitting.starts import nearest, off_boundary
from akaike.kinds.regression.fitting.troubles import without_aliased


def restarted(batch: Batch, source: Blueprint, parameters: Floats) -> Fits:
    batch, is_aliased = without_aliased(batch)
    start = parameters if source is batch.blueprint else _carried_over(source, parameters, batch)
    fits = fit_from(batch, [start * batch.active, off_boundary(batch.blueprint, start) * batch.active])
    return replace(fits, trouble=fits.trouble | flag(is_aliased, Trouble.ALIASED))


def _carried_over(source: Blueprint, parameters: Floats, batch: Batch) -> Floats:
    """A nested model's fit, in the parameters of a fuller one."""
    target, start = batch.blueprint, np.zeros(batch.active.shape)
    start[:, target.slices.shape] = parameters[:, source.slices.shape]
    for part, own in target.predictors.items():
        if theirs := source.predictors.get(part):
            values = parameters[:, theirs.place] @ source.matrices.parts[part].columns.T
            start[:, own.place] = nearest(
                target.matrices.parts[part].columns, values, batch.active[:, own.place]
            )
    start[:, target.slices.random.start :] = parameters[:, source.slices.random.start : source.slices.size]
    return start
