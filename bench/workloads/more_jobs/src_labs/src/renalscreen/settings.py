import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    data_dir: Path = Path("data")
    output_dir: Path = Path("output")
    test_code: str = "CREA"
    clinics: tuple[str, ...] = ("CL01", "CL02", "CL05", "CL09")
    min_results: int = 3
    egfr_threshold: float = 60.0

    @property
    def results_path(self) -> Path:
        return self.data_dir / "lab_results.parquet"

    @property
    def patients_path(self) -> Path:
        return self.data_dir / "patients.parquet"

    @classmethod
    def from_env(cls) -> "Settings":
        return cls(
            data_dir=Path(os.getenv("RENAL_DATA_DIR", "data")),
            min_results=int(os.getenv("RENAL_MIN_RESULTS", "3")),
        )
