from renalscreen.pipeline import run
from renalscreen.settings import Settings

if __name__ == "__main__":
    run(Settings.from_env())
