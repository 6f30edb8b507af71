"""Changes files in every ordinary way and prints what it then sees. Run in ROOT/project."""

import glob
import os
import pathlib
import shutil
import sqlite3
import tempfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.dataset as ds
import pyarrow.parquet as pq


def attempt(action, *args):
    try:
        print(action(*args))
    except OSError as error:
        print(type(error).__name__)


root = pathlib.Path("..").resolve()
outside = root / "outside"
df = pd.read_csv("in.csv")
df.to_csv("in.csv", mode="a", header=False, index=False)
print(len(pd.read_csv("in.csv")))
df.to_csv(outside / "absolute.csv")
df.to_csv("../outside/dots.csv")
pathlib.Path("linked_file").write_text("through a link")
df.to_json("linked_folder/new.json")
print((outside / "kept.txt").read_text(), sorted(os.listdir(outside)))
with open("notes.txt", "r+") as notes:
    notes.write("N")
    print(notes.name)
os.chmod("notes.txt", 0o600)
os.chmod("old/a.txt", 0o600)
pathlib.Path("old/a.txt").touch()
os.truncate("notes.txt", 3)

for name in "parquet", "feather", "pickle", "orc":
    getattr(df, f"to_{name}")(f"table.{name}")
    print(getattr(pd, f"read_{name}")(f"table.{name}").shape)
df.to_excel("table.xlsx")
np.save("array.npy", df["v"].to_numpy())
df["v"].to_numpy().tofile("array.bin")
np.savetxt("array.dat", df["v"])
print(np.loadtxt("array.dat"), np.genfromtxt("array.dat"))
for rows in 1, 2:  # archive a database, and start a new one under its name
    database = sqlite3.connect("sales.db")
    df.head(rows).to_sql("t", database)
    database.close()
    os.rename("sales.db", f"sales_{rows}.db")
print([len(pd.read_sql("select * from t", sqlite3.connect(f"sales_{rows}.db"))) for rows in (1, 2)])
table = pa.Table.from_pandas(df)
pq.write_table(table, outside / "native.parquet")
pa.csv.write_csv(table, "../outside/native.csv")
with pa.OSFile("native.arrow", "wb") as sink, pa.ipc.new_file(sink, table.schema) as writer:
    writer.write(table)
with pa.ipc.new_stream("native.stream", table.schema) as writer:
    writer.write(table)
print(pq.read_table("../outside/native.parquet").shape, pa.csv.read_csv(outside / "native.csv").shape)
print(pa.ipc.open_file(pa.memory_map("native.arrow")).read_all().shape, pq.read_schema("table.parquet").names)
for _ in range(2):
    df.to_parquet("parts", partition_cols=["k"])
print(len(pd.read_parquet("parts")))
ds.write_dataset(table, "old/deep", format="parquet", existing_data_behavior="delete_matching")
print(os.listdir("old/deep"), ds.dataset("old/deep").count_rows())
shutil.rmtree("parts")

os.makedirs("new/deep")
shutil.copy2("old/a.txt", "new")
os.rename("old", "new/deep/moved")
print(shutil.disk_usage("new").total > 0)
with open("new/deep/moved/a.txt", "a") as moved:
    moved.write("+")
shutil.copytree("new", "copy")
os.replace("new/a.txt", "../outside/kept.txt")
shutil.rmtree(outside / "doomed")
os.mkdir(outside / "doomed")
os.remove("linked_file")
with tempfile.NamedTemporaryFile("w", dir=".", delete=False) as draft:
    draft.write("draft")
pathlib.Path(draft.name).rename("final.txt")
with tempfile.TemporaryDirectory() as folder:
    df.to_csv(f"{folder}/temporary.csv")
    os.replace(f"{folder}/temporary.csv", "was_temporary.csv")

attempt(open, "old/a.txt")
attempt(open, "missing/a.txt", "w")
attempt(open, "notes.txt", "x")
attempt(open, "new", "w")
attempt(os.mkdir, "new")
attempt(os.rmdir, "new")
attempt(os.remove, "linked_file")
os.chdir("new/deep")
pathlib.Path("here.txt").write_text(os.path.basename(os.getcwd()))
print(sorted(glob.glob("../../*.txt")), sorted(str(p) for p in pathlib.Path().rglob("*.txt")))
os.chdir(root)
for folder, folders, files in sorted(os.walk(".")):
    print(folder, sorted(folders), sorted(files))
    print([pathlib.Path(folder, file).read_text() for file in sorted(files) if file.endswith(".txt")])
