package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"forewarn/model/tensorflow"
)

// trainerName is this program built with libtensorflow.
const trainerName = "forewarn-tf"

// needTensorFlow returns if this build links libtensorflow. Otherwise the process becomes forewarn-tf, with the same arguments.
func needTensorFlow(work string) error {
	if tensorflow.Available {
		return nil
	}
	trainer, err := findTrainer()
	if err != nil {
		return fmt.Errorf("%s needs libtensorflow, and %s is neither beside this program nor on the PATH: "+
			"run `make build` on a machine with micromamba, mamba or conda, or with LIBTENSORFLOW set", work, trainerName)
	}
	// oneDNN slows graphs as small as ours, and libtensorflow reads this as it loads. The user's own setting comes first and wins.
	environment := append(os.Environ(), "TF_ENABLE_ONEDNN_OPTS=0")
	return fmt.Errorf("cannot run %s: %w", trainer, syscall.Exec(trainer, os.Args, environment))
}

func findTrainer() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if filepath.Base(self) == trainerName { // a copy of the plain build would hand over to itself for ever
		return "", os.ErrNotExist
	}
	if beside, err := exec.LookPath(filepath.Join(filepath.Dir(self), trainerName)); err == nil {
		return beside, nil
	}
	return exec.LookPath(trainerName)
}
