"""DICOM files as a viewer would show them. Needs the `dicom` extra.

No message here quotes pydicom's own, which may hold a value from the header.
"""

import io
import sys
from pathlib import Path
from typing import Any

import numpy as np

SIGNATURE_END = 132  # "DICM" follows a preamble of 128 bytes
_WITHOUT_PREAMBLE = (b"\x02\0\0\0", b"\x08\0\0\0", b"\x08\0\x05\0", b"\x08\0\x08\0")
_MAX_PIXELS = 2**28
_NO_PIXELS = "it is a DICOM file with no pixel data, or is truncated"


def is_dicom(source: object) -> bool:
    """Whether this is a pydicom Dataset, or the bytes of a DICOM file."""
    if isinstance(source, bytes):
        return source[128:SIGNATURE_END] == b"DICM" or source[:4] in _WITHOUT_PREAMBLE
    return isinstance(source, getattr(sys.modules.get("pydicom"), "Dataset", ()))


def open_dicom(source: Any, header_only: bool = False) -> Any:
    """The dataset in a path or bytes, or the dataset itself."""
    try:
        import pydicom
    except ImportError as error:
        raise ImportError(
            "Reading DICOM needs pydicom: install skbcnet with its [dicom] extra."
        ) from error
    if not isinstance(source, bytes | Path):
        return source
    file = io.BytesIO(source) if isinstance(source, bytes) else source
    try:
        dataset = pydicom.dcmread(file, stop_before_pixels=header_only, force=True)
    except Exception:  # a damaged header can fail in any way
        raise ValueError("its DICOM header is truncated or damaged") from None
    # A file without a preamble has the standard's default encoding.
    dataset.file_meta.setdefault(
        "TransferSyntaxUID", pydicom.uid.ImplicitVRLittleEndian
    )
    return dataset


def describe_dicom(dataset: Any) -> dict[str, Any]:
    """The spacing (mm between rows, and between columns), side and view, or None."""
    spacings = (dataset.get(tag) for tag in ("PixelSpacing", "ImagerPixelSpacing"))
    usable = (s for s in spacings if np.shape(s) == (2,) and all(s) and min(s) > 0)
    spacing = next(usable, None)
    side = dataset.get("ImageLaterality") or dataset.get("Laterality")
    view = dataset.get("ViewPosition")
    if not view and dataset.get("ViewCodeSequence"):
        meaning = dataset.ViewCodeSequence[0].get("CodeMeaning") or ""
        letters = "".join(filter(str.isalpha, meaning.lower()))
        view = {"craniocaudal": "CC", "mediolateraloblique": "MLO"}.get(
            letters, meaning
        )
    return {
        "spacing": spacing and tuple(map(float, spacing)),
        "side": side or None,
        "view": view or None,
    }


def decode_dicom(source: Any) -> tuple[np.ndarray, int]:
    """Return the picture, with dense tissue bright, and the value of white."""
    dataset = open_dicom(source)
    refuse_unsuitable(dataset)
    stored = _stored_values(dataset)
    if stored.ndim == 3:  # a viewer's screenshot, which is ready to be shown
        return stored, 2**dataset.BitsStored - 1
    if _is_bare_16_bits(dataset) and stored.min() >= 0:
        # As in a PNG file, fewer bits may be in use, which the caller looks into.
        if dataset.PhotometricInterpretation == "MONOCHROME1":
            stored = 2 ** int(stored.max()).bit_length() - 1 - stored
        return stored, 65535
    try:
        if stored.itemsize > 2:
            return _shown(stored, dataset), 1
        # Work out each possible value once, and not each of millions of pixels.
        codes = np.dtype(f"u{stored.itemsize}")
        possible = np.arange(256**stored.itemsize, dtype=codes).view(stored.dtype)
        return _shown(possible, dataset)[stored.view(codes)], 1
    except (AttributeError, IndexError, TypeError, ValueError):
        raise ValueError("its DICOM window or look-up table is damaged") from None


def _is_bare_16_bits(dataset: Any) -> bool:
    """Whether nothing in the header says how to show the values."""
    advice = "WindowWidth", "VOILUTSequence", "ModalityLUTSequence"
    return dataset.BitsStored == 16 and not any(map(dataset.get, advice))


def refuse_unsuitable(dataset: Any) -> None:
    """Refuse what the header alone shows to be no film to look at."""
    kind = getattr(dataset.get("SOPClassUID"), "name", "").upper()
    if "FOR PROCESSING" in (dataset.get("PresentationIntentType"), kind[-14:]):
        raise ValueError(
            "it holds raw detector values (FOR PROCESSING) and is not for "
            "presentation; export the FOR PRESENTATION image"
        )
    if not dataset.get("Rows"):
        raise ValueError(_NO_PIXELS)
    if (n_frames := int(dataset.get("NumberOfFrames") or 1)) > 1:
        raise ValueError(
            f"it holds {n_frames} frames, as tomosynthesis does; pass one 2-D image"
        )
    if dataset.get("PhotometricInterpretation") == "PALETTE COLOR":
        raise ValueError("it is a colour image; convert it to greyscale")
    if dataset.Rows * (dataset.get("Columns") or 0) > _MAX_PIXELS:
        raise ValueError("it claims an absurd number of pixels")


def _stored_values(dataset: Any) -> np.ndarray:
    from pydicom.pixels import pixel_array

    if not dataset.get("PixelData"):
        raise ValueError(_NO_PIXELS)
    try:
        stored = pixel_array(dataset)  # unlike the property, keeps no copy
    except Exception:  # each codec has errors of its own
        syntax = getattr(dataset, "file_meta", {}).get("TransferSyntaxUID")
        name = getattr(getattr(syntax, "value", syntax), "name", "not stated")
        raise ValueError(
            "its pixels are truncated or damaged, or no installed codec reads their "
            f"compression ({name}); export it uncompressed"
        ) from None
    return stored.astype(stored.dtype.newbyteorder("="), copy=False)


def _shown(stored: np.ndarray, dataset: Any) -> np.ndarray:
    """Rescale, apply the first table or else the first window, and invert once."""
    from pydicom.pixels import apply_voi

    values = _rescaled(stored.astype(np.int64), dataset)
    centre, width = dataset.get("WindowCenter"), dataset.get("WindowWidth")
    if tables := dataset.get("VOILUTSequence"):
        white = 2 ** tables[0].LUTDescriptor[2] - 1
        shown = apply_voi(np.rint(values).astype(np.int64), dataset) / white
    elif centre is not None and width:
        centre, width = (float(np.ravel(tag)[0]) for tag in (centre, width))
        shown = _window(values, centre, width, dataset.get("VOILUTFunction"))
    else:
        n_levels = 2**dataset.BitsStored
        lowest = -n_levels // 2 if dataset.PixelRepresentation else 0
        ends = _rescaled(np.array([lowest, lowest + n_levels - 1]), dataset)
        shown = (values - ends.min()) / np.ptp(ends)
    shown = shown.clip(0, 1).astype(np.float32)
    return 1 - shown if dataset.PhotometricInterpretation == "MONOCHROME1" else shown


def _rescaled(stored: np.ndarray, dataset: Any) -> np.ndarray:
    from pydicom.pixels import apply_modality_lut

    # pydicom fails on tags that are present but empty.
    if dataset.get("ModalityLUTSequence"):
        return apply_modality_lut(stored, dataset)
    slope, intercept = dataset.get("RescaleSlope"), dataset.get("RescaleIntercept")
    return stored * float(slope or 1) + float(intercept or 0)


def _window(
    values: np.ndarray, centre: float, width: float, function: str | None
) -> np.ndarray:
    """The three functions of the DICOM standard, part 3, C.11.2, before clipping."""
    if function == "SIGMOID":
        return 0.5 + np.tanh(2 * (values - centre) / width) / 2
    if function != "LINEAR_EXACT":
        centre, width = centre - 0.5, max(width - 1, 1e-6)
    return 0.5 + (values - centre) / width
