"""The estimator that marks lesions on whole films."""

import warnings
from collections.abc import Callable
from numbers import Integral, Real
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from skbcnet._images.batch import check_n_jobs
from skbcnet._images.detection import training
from skbcnet._images.detection.arrays import load_arrays
from skbcnet._images.detection.candidates import Candidates
from skbcnet._images.detection.heat import paint
from skbcnet._images.detection.marks import Scored, calibrated, pick_marks
from skbcnet._images.detection.measuring import for_each_film, measure
from skbcnet._images.inputs import listed_films
from skbcnet._images.read import naming
from skbcnet._images.regions import (
    FALSE_MARK_RATES,
    PLACE,
    Findings,
    check_regions,
    refuse_off_film,
)
from skbcnet._networks import ScratchNetClassifier
from skbcnet._shared.checks import (
    Seed,
    check_choice,
    check_flag,
    check_number,
    make_rng,
)
from skbcnet._shared.fitting import fit_on_rows
from skbcnet._shared.row_order import check_same_order
from skbcnet._shared.storage import StorableEstimator

PRETRAINED = Path(__file__).with_name("pretrained.npz")


class LesionDetector(StorableEstimator, public=True):
    """Mark masses, distortions and clusters of calcifications on whole mammograms.

    It proposes about 200 places on each film, measures the tissue around each, and
    has a classifier score them. Films may be of any size, side, view or bit depth,
    as long as they are upright. This is research software, not a medical device.

    Parameters
    ----------
    estimator : classifier, default=None
        What scores the places; it needs `predict_proba` or `decision_function`. None
        is a small :class:`ScratchNetClassifier`.
    cv : int, default=4
        The number of folds by patient that calibrate the probabilities: each fold is
        scored by a classifier trained on the others. The final one sees all films.
    n_jobs : int, default=None
        Number of threads that measure films; -1 uses all cores. None means 1, unless
        set by :class:`joblib.parallel_config`.
    random_state : int, RandomState or None, default=None
        Seeds the folds, the normal places to train on and the default network. None
        draws a fresh seed.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    estimator_ : classifier
        The fitted classifier.
    mark_calibration_ : ndarray of shape (3,)
        A mark's log-odds: the weight of its score, that of the mean score of its
        film's best marks, and the intercept.
    film_calibration_ : ndarray of shape (2,) or None
        A film's log-odds: the weight of its best score, and the intercept. None if
        every film in `fit` had a lesion.

    See Also
    --------
    skbcnet.evaluation.froc_report : Lesions found, against false marks.

    Examples
    --------
    >>> from skbcnet import LesionDetector
    >>> from skbcnet.datasets import make_mammograms
    >>> films = make_mammograms(n_patients=5, size=128, random_state=0)
    >>> detector = LesionDetector(random_state=0)
    >>> detector = detector.fit(films.images, films.regions, groups=films.patients)
    >>> list(detector.detect(films.images[:1]))
    ['film', 'row', 'column', 'radius', 'probability', 'film_height']
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self,
        estimator: Any = None,
        *,
        cv: int = 4,
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    @classmethod
    def pretrained(cls, *, n_jobs: int | None = None, verbose: bool = False) -> Self:
        """Load the detector of masses that comes with the package.

        It was trained on CBIS-DDSM (Lee et al., 2017; The Cancer Imaging Archive;
        CC BY 3.0), where every film has a mass. Its probabilities rank marks and
        films, but are far too high for screening, and are no risk of cancer. It has
        not learnt calcifications. See :doc:`/model_card`.

        Parameters
        ----------
        n_jobs : int, default=None
            Number of threads that measure films.
        verbose : bool, default=False
            Show a progress bar.

        Returns
        -------
        detector : LesionDetector
            A fitted detector. Calling `fit` on it starts afresh.
        """
        detector = load_arrays(PRETRAINED, [LesionDetector, ScratchNetClassifier])
        return detector.set_params(n_jobs=n_jobs, verbose=verbose)

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn from films and the places of their lesions.

        Parameters
        ----------
        X : sequence of paths, bytes, pydicom Datasets or 2-D arrays
            The films.
        y : list of ndarray of shape (n_lesions, 3)
            Each film's regions: row, column and radius in its own pixels, from the top
            left. No rows is a normal film; a row of NaN is a lesion of unknown place.
        groups : array-like of shape (n_films,), default=None
            Each film's patient. None takes neighbouring films to belong together.

        Returns
        -------
        self : LesionDetector
            The fitted detector.
        """
        n_folds = check_number("cv", self.cv, Integral, "[2, inf)")
        rng = make_rng(self.random_state)
        classifier = self._classifier(rng)
        check_same_order(X=X, y=y, groups=groups)
        sources = listed_films(X)
        regions = check_regions(y, len(sources))
        patients = training.film_patients(groups, len(sources))
        films = self._for_each(sources, lambda film: film, remember=True)
        for position, film in enumerate(films):
            with naming(sources[position], position):
                refuse_off_film(regions[position], film.shape)
        training.warn_if_misplaced(films, regions)

        rows, labels, owners = training.training_table(films, regions, rng)
        folds = training.film_folds(patients, owners[labels], n_folds, rng)

        def fit_without(fold: int) -> Any:
            kept = np.flatnonzero(folds[owners] != fold)
            return fit_on_rows(classifier, rows, labels, kept, groups=patients[owners])

        models = {fold: fit_without(fold) for fold in np.unique(folds)}
        unseen = [pick_marks(models[k], f) for k, f in zip(folds, films, strict=True)]
        self.estimator_ = fit_without(-1)
        self.mark_calibration_ = training.mark_calibration(unseen, regions)
        self.film_calibration_ = training.film_calibration(unseen, regions)
        return self

    def detect(
        self, films: Any, threshold: float = 0.0, *, on_error: str = "raise"
    ) -> pd.DataFrame:
        """Mark the ten likeliest places on each film.

        Parameters
        ----------
        films : sequence of paths, bytes, pydicom Datasets or 2-D arrays
            The films.
        threshold : float, default=0.0
            Keep the marks of at least this probability. Keep all for a `froc_report`,
            which tells what threshold gives how many false marks.
        on_error : {"raise", "warn"}, default="raise"
            What a film that cannot be used does, such as a damaged file. With "warn" it
            is named in a warning and gets no marks, while the others get theirs.

        Returns
        -------
        marks : DataFrame
            A row per mark, by film and then likeliest first: ``film`` (its position in
            `films`); ``row``, ``column`` and ``radius`` in the film's own pixels from
            the top left; the ``probability`` that it is on a lesion; and
            ``film_height``, on which the rule for a hit depends.
        """
        check_number("threshold", threshold, Real, "[0, inf)")
        check_choice("on_error", on_error, ("raise", "warn"))
        marks = self._marks(films, skip=on_error == "warn")
        return marks[marks.probability >= threshold].reset_index(drop=True)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Give the probability that each film holds a lesion.

        It holds where lesions are as common as in `fit`. If no film there was normal,
        it is only the chance that at least one of the film's marks is on a lesion.

        Parameters
        ----------
        X : sequence of paths, bytes, pydicom Datasets or 2-D arrays
            The films.

        Returns
        -------
        probabilities : ndarray of shape (n_films, 2)
            Of no lesion, and of a lesion.
        """
        check_is_fitted(self)

        def chance(film: Candidates) -> float:
            scored = pick_marks(self.estimator_, film)
            if self.film_calibration_ is None:
                return 1 - np.prod(1 - self._chances(scored))
            return float(calibrated(scored.best, self.film_calibration_))

        chances = np.array(self._for_each(listed_films(X), chance))
        return np.column_stack([1 - chances, chances])

    def heat_map(self, film: Any) -> np.ndarray:
        """Show how suspicious each place on one film is.

        Parameters
        ----------
        film : path, bytes, pydicom Dataset or 2-D array
            The film.

        Returns
        -------
        heat : ndarray of the film's shape
            In 0..1: each scored place's probability, fading towards its circle.
        """
        check_is_fitted(self)
        with naming(film):
            candidates = measure(film, remember=False)
        evidence = pick_marks(self.estimator_, candidates).evidence
        return paint(candidates, calibrated(evidence, self.mark_calibration_))

    def score(self, X: Any, y: Any) -> float:
        """Give the mean share of lesions found at 0.25, 0.5, 1, 2 and 4 false marks.

        Parameters
        ----------
        X : sequence of paths, bytes, pydicom Datasets or 2-D arrays
            The films.
        y : list of ndarray of shape (n_lesions, 3)
            Their regions.

        Returns
        -------
        score : float
            The mean of the estimates in :func:`~skbcnet.evaluation.froc_report`.
        """
        sources = listed_films(X)
        regions = check_regions(y, len(sources))
        findings = Findings(regions, self._marks(sources, remember=True))
        once = np.ones(len(regions))
        return float(findings.sensitivities(FALSE_MARK_RATES, once).mean())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = tags.input_tags.string = True
        tags.target_tags.required = True
        return tags

    def _classifier(self, rng: np.random.Generator) -> Any:
        if self.estimator is None:
            return ScratchNetClassifier(
                hidden_layer_sizes=(32,),
                alpha=15.0,
                learning_rate=0.005,
                batch_size=256,
                epochs=10,
                n_estimators=4,
                random_state=int(rng.integers(2**31)),
            )
        if not any(
            hasattr(self.estimator, name)
            for name in ("predict_proba", "decision_function")
        ):
            raise ValueError(
                "estimator must be a classifier with predict_proba or "
                f"decision_function; got a {type(self.estimator).__name__}."
            )
        return self.estimator

    def _for_each(
        self, sources: Any, use: Callable[[Candidates], Any], **options: bool
    ) -> list[Any]:
        check_n_jobs(self.n_jobs)
        verbose = check_flag("verbose", self.verbose)
        return for_each_film(sources, use, self.n_jobs, verbose, **options)

    def _chances(self, scored: Scored) -> np.ndarray:
        return calibrated(scored.evidence[scored.marks], self.mark_calibration_)

    def _marks(self, films: Any, **options: bool) -> pd.DataFrame:
        check_is_fitted(self)

        def marks_on(film: Candidates) -> np.ndarray:
            scored = pick_marks(self.estimator_, film)
            heights = np.full(len(scored.marks), film.shape[0])
            return np.c_[film.circles[scored.marks], self._chances(scored), heights]

        parts = self._for_each(listed_films(films), marks_on, **options)
        columns = [*PLACE, "probability", "film_height"]
        for position, part in enumerate(parts):
            if isinstance(part, str):
                warnings.warn(f"Film {position} was not examined. {part}", stacklevel=3)
                parts[position] = np.empty((0, len(columns)))
        table = pd.DataFrame(np.vstack(parts), columns=columns)
        table.insert(0, "film", np.repeat(range(len(parts)), list(map(len, parts))))
        return table.astype({"film_height": int})
