"""The kinds of file, by suffix: those that are read, and those that are only named."""

from ddmlab.errors import UserError

PLAIN_SUFFIXES = {
    *(".csv", ".tsv", ".txt", ".dat", ".json", ".jsonl", ".ndjson", ".parquet"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
}
SAVED_BY = {
    **dict.fromkeys((".rds", ".rda", ".rdata"), "R"),
    **dict.fromkeys((".sav", ".zsav"), "SPSS"),
    ".mat": "MATLAB",
    ".dta": "Stata",
}
OTHER_SUFFIXES = {".iqdat", ".gz", ".bz2", ".xz", ".zip", *SAVED_BY}

EPRIME_EXPORT = "Open the .edat file in E-DataAid, and export it as tab-delimited text."
_AS_CSV = "Save its trials as CSV."
_NOT_READ = {
    (".edat", ".edat2", ".edat3", ".emrg", ".emrg2", ".emrg3"): ("an E-Prime file", EPRIME_EXPORT),
    (".psydat",): ("PsychoPy's own record", "Use the CSV file that PsychoPy wrote beside it."),
    (".tar", ".tgz", ".7z", ".rar"): ("an archive other than zip", "Unpack it first."),
    (".pkl", ".pickle"): ("a Python pickle", _AS_CSV),
    (".npy", ".npz"): ("a NumPy file", _AS_CSV),
    (".h5", ".hdf5", ".nwb"): ("an HDF5 file", _AS_CSV),
    (".feather", ".arrow"): ("an Arrow file", "Save its trials as Parquet or CSV."),
    (".sas7bdat", ".xpt"): ("a SAS file", _AS_CSV),
    (".jasp", ".omv"): ("a JASP or jamovi file", _AS_CSV),
    (".db", ".sqlite"): ("a database", _AS_CSV),
    (".numbers",): ("a Numbers document", _AS_CSV),
    (".pdf", ".doc", ".docx"): ("a document", _AS_CSV),
}


def refuse_if_not_read(suffix: str) -> None:
    for suffixes, (kind, remedy) in _NOT_READ.items():
        if suffix in suffixes:
            raise UserError(f"This is {kind}, which ddmlab does not read. {remedy}")
