"""The transformer from greyscale images to rows of numbers."""

from collections.abc import Sequence
from contextlib import suppress
from math import prod
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from skbcnet._images import texture
from skbcnet._images.align import find_breast, inside_bright_padding, refuse_negative
from skbcnet._images.batch import allocate, check_n_jobs, for_each_block
from skbcnet._images.inputs import guess_shape, listed_images, refuse_single_film
from skbcnet._images.levels import white_of
from skbcnet._images.read import check_numbers, naming, read_image
from skbcnet._images.resize import resize
from skbcnet._shared.checks import check_choice, check_flag, check_number
from skbcnet._shared.storage import StorableEstimator

_IMAGES_PER_BLOCK = 8
_PIXELS_PER_BLOCK = 2**18  # of small arrays, which are cheaper to handle together


class PGMImageVectorizer(TransformerMixin, StorableEstimator, public=True):
    """Turn each greyscale image into a float32 row of pixels or texture features.

    `X` holds paths or the bytes of PGM, PNG, TIFF, JPEG or DICOM files (in a list, an
    array, a Series or one DataFrame column), pydicom datasets, 2-D arrays, or rows
    that are already flat. Each image is scaled to 0..1 by its own value of white, and
    its row never depends on the other images.

    Parameters
    ----------
    size : (int, int), default=None
        Resize every image to (height, width), by area. With None, images keep their
        size, which for pixels must then be the same for all.
    features : {"pixels", "texture"}, default="pixels"
        The pixels row by row, or 188 named measures: 26 of brightness and grain at
        six scales, and the rest of the structure around the image's centre, where a
        patch has its lesion. With `align`, only the first 26.
    align : bool, default=False
        For whole mammograms: blank out labels, tape and background, crop to the
        breast, and mirror it if need be so that the chest wall is on the left.
    n_jobs : int, default=None
        Number of threads; -1 uses all cores. None means 1, unless set by
        :class:`joblib.parallel_config`.
    image_shape : (int, int), default=None
        The (height, width) of images that come as flat rows. None takes them to be
        square.
    maxval : float, default=None
        The value of white, in files and arrays that could hold a higher one: 4095 for
        12 bits saved in 16. None means what a file states, 1 for floats, 65535 for
        uint16 and 255 for other integers, and refuses an image that belies it.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    image_shape_ : (int, int)
        Height and width of the first image in `fit`. Flat rows of unknown shape
        count as one pixel high.
    output_shape_ : (int, int) or None
        Height and width at which the pixels are flattened or the texture measured;
        None if texture is measured at each image's own size.
    n_features_in_ : int
        Number of columns, if `X` in `fit` was flat rows.
    feature_names_in_ : ndarray of str
        Their names, if they had any.

    Examples
    --------
    >>> from skbcnet import PGMImageVectorizer
    >>> PGMImageVectorizer().fit_transform([b"P2 2 2 4  0 1 2 4"])
    array([[0.  , 0.25, 0.5 , 1.  ]], dtype=float32)
    >>> from skbcnet.datasets import make_mammograms
    >>> films = make_mammograms(n_patients=3, random_state=0).images
    >>> PGMImageVectorizer(size=(32, 16), align=True).fit_transform(films).shape
    (6, 512)
    """

    def __init__(
        self,
        size: tuple[int, int] | None = None,
        features: str = "pixels",
        align: bool = False,
        n_jobs: int | None = None,
        *,
        image_shape: tuple[int, int] | None = None,
        maxval: float | None = None,
        verbose: bool = False,
    ) -> None:
        self.size = size
        self.features = features
        self.align = align
        self.n_jobs = n_jobs
        self.image_shape = image_shape
        self.maxval = maxval
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the parameters and note the shape of the first image.

        Parameters
        ----------
        X : sequence of paths, bytes or 2-D arrays, or array of flat rows
            The images.
        y : None
            Ignored.

        Returns
        -------
        self : PGMImageVectorizer
            The fitted transformer.
        """
        self._check_parameters()
        for stale in ("n_features_in_", "feature_names_in_"):
            self.__dict__.pop(stale, None)
        first = self._images(X, reset=True)[0]
        with naming(first, 0):
            self.image_shape_ = read_image(first, self.maxval)[0].shape
        default = None if self.features == "texture" else self.image_shape_
        self.output_shape_: Any = _as_shape(self.size, "size") or default
        self._n_measures = (
            len(texture.names(self.align)) if self.features == "texture" else 0
        )
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Turn each image into a row.

        Parameters
        ----------
        X : sequence of paths, bytes or 2-D arrays, or array of flat rows
            The images.

        Returns
        -------
        rows : ndarray of shape (n_images, n_features_out)
            One float32 row for each image.
        """
        check_is_fitted(self)
        images = self._images(X, reset=False)
        rows = allocate(len(images), self._n_columns)

        is_stack = isinstance(images, np.ndarray) and images.ndim == 3 and images.size
        together = is_stack and self.features == "pixels" and not self.align

        def fill(block: slice) -> None:
            if together:
                with suppress(ValueError):  # the loop below names the image at fault
                    return self._vectorize_stack(images[block], out=rows[block])
            for position in range(block.start, block.stop):
                with naming(images[position], position):
                    self._vectorize(images[position], out=rows[position])

        per_block = _IMAGES_PER_BLOCK
        if together:
            per_block = 1 + _PIXELS_PER_BLOCK // (1 + images[0].size)
        for_each_block(fill, len(rows), per_block, self.n_jobs, self.verbose)
        return rows

    def inverse_transform(self, X: Any) -> np.ndarray:
        """Fold rows of pixels back into images; resizing and aligning stay done.

        Parameters
        ----------
        X : array-like of shape (n_images, n_pixels)
            Rows as `transform` gives them, or a model's weights for them.

        Returns
        -------
        images : ndarray of shape (n_images, height, width)
            The images, or flat rows if `fit` was given flat rows.
        """
        check_is_fitted(self)
        if self.features != "pixels":
            raise ValueError("Only features='pixels' can be turned back into images.")
        rows = check_array(X)
        _check_row_length(rows, self.output_shape_)
        if hasattr(self, "n_features_in_"):
            return rows
        return rows.reshape(-1, *self.output_shape_)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the output columns: ``pixel_ROW_COLUMN``, or the texture measures.

        Parameters
        ----------
        input_features : array-like of str, default=None
            Only compared with the columns of flat rows seen in `fit`.

        Returns
        -------
        names : ndarray of str
            One name for each output column.
        """
        check_is_fitted(self)
        if input_features is not None:
            given = list(input_features)
            if given != list(getattr(self, "feature_names_in_", given)):
                raise ValueError("input_features is not equal to feature_names_in_.")
            if len(given) != getattr(self, "n_features_in_", len(given)):
                raise ValueError(
                    "input_features should have length equal to the number of "
                    f"features ({self.n_features_in_}), got {len(given)}."
                )
        if self.features == "texture":
            return np.array(texture.names(self.align)[: self._n_measures], dtype=object)
        height, width = self.output_shape_
        rows = np.array([f"pixel_{row}_" for row in range(height)], dtype=object)
        return np.add.outer(rows, np.arange(width).astype(str).astype(object)).ravel()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _migrate(self, state: dict[str, Any], version: int) -> None:
        if "output_shape_" in state:  # format 1 had only the first so many measures
            n_measures = 26 if state["align"] else 82
            state["_n_measures"] = n_measures * (state["features"] == "texture")

    @property
    def _n_columns(self) -> int:
        return self._n_measures or prod(self.output_shape_)

    @property
    def _only_flattens(self) -> bool:
        return self.size is None and self.features == "pixels" and not self.align

    def _check_parameters(self) -> None:
        check_choice("features", self.features, ("pixels", "texture"))
        check_flag("align", self.align)
        check_n_jobs(self.n_jobs)
        check_number("maxval", self.maxval, Real, "(0, inf)", [None])
        _as_shape(self.size, "size")
        _as_shape(self.image_shape, "image_shape")

    def _images(self, X: Any, reset: bool) -> np.ndarray | list:
        """X as a sequence with a file or a 2-D array for each image."""
        images = listed_images(X)
        if images is not None:
            return images
        rows = validate_data(self, X, reset=reset, ensure_all_finite=False)
        if self.image_shape is None:
            refuse_single_film(rows)
        shape = self._shape_of_rows(rows.shape[1]) if reset else self.image_shape_
        _check_row_length(rows, shape)
        return rows.reshape(-1, *shape)

    def _shape_of_rows(self, length: int) -> tuple[int, int]:
        shape = _as_shape(self.image_shape, "image_shape") or guess_shape(length)
        if shape is None and not self._only_flattens:
            raise ValueError(
                f"Rows of {length} pixels are not square images. Set "
                "image_shape=(height, width), or pass a single image as [image]."
            )
        return shape or (1, length)

    def _vectorize(self, image: object, out: np.ndarray) -> None:
        pixels, white = read_image(image, self.maxval)
        self._check_shape(pixels.shape)
        breast = None
        if self.align:
            pixels = pixels[inside_bright_padding(pixels)]
            refuse_negative(pixels)
            breast = find_breast(pixels)
            pixels = breast.crop(pixels)
        shape = self.output_shape_ or pixels.shape
        mask = None if breast is None else breast.cropped_mask(shape)
        if self.features == "texture":
            scaled = _scale(pixels, white, out=np.empty(shape, np.float32))
            out[:] = list(texture.describe(scaled, mask).values())[: len(out)]
        else:
            scaled = _scale(pixels, white, out=out.reshape(shape))
            if mask is not None:
                scaled *= mask

    def _vectorize_stack(self, stack: Any, out: np.ndarray) -> None:
        """Treat images as one tall image; no resized pixel straddles two of them."""
        self._check_shape(stack.shape[1:])
        check_numbers(stack)
        white = white_of(stack, None, self.maxval)
        pixels = stack.reshape(-1, stack.shape[2])
        _scale(pixels, white, out=out.reshape(-1, self.output_shape_[1]))

    def _check_shape(self, shape: tuple[int, ...]) -> None:
        if self._only_flattens and shape != self.image_shape_:
            raise ValueError(
                f"its (height, width) is {shape}, but that of the first image in fit "
                f"is {self.image_shape_}; set size to resize them all"
            )


def _scale(pixels: np.ndarray, white: float, out: np.ndarray) -> np.ndarray:
    """Write the image into `out`, at its shape and with white at 1."""
    if pixels.shape == out.shape:
        return np.divide(pixels, white, out=out, dtype=np.float32)
    np.divide(resize(pixels, out.shape), white, out=out, dtype=np.float32)
    # A mean of whites can round to just above white. Only floats may exceed it.
    return out if pixels.dtype.kind == "f" else np.minimum(out, 1, out=out)


def _as_shape(value: Any, name: str) -> tuple[int, int] | None:
    if value is None:
        return None
    if not (isinstance(value, Sequence | np.ndarray) and len(value) == 2):
        raise ValueError(f"{name} must be None or (height, width); got {value!r}.")
    height, width = (check_number(name, side, Integral, "[1, inf)") for side in value)
    return height, width


def _check_row_length(rows: np.ndarray, shape: tuple[int, ...]) -> None:
    if rows.shape[1] != prod(shape):
        raise ValueError(
            f"Rows of {rows.shape[1]} values do not match images of shape {shape}."
        )
