package config

import (
	"cmp"
	"fmt"
	"slices"

	"forewarn/model"
)

// validate holds for every leading part of a right file, which lets the decoder find the line at fault.
func (c *Config) validate(offline bool) error {
	if !slices.Contains([]string{"", model.Native, model.TensorFlow}, c.Engine) {
		return fmt.Errorf("there is no engine %q: use %s or %s", c.Engine, model.Native, model.TensorFlow)
	}
	for _, action := range c.Actions {
		if action.Name == "" || !(action.Seconds >= 0) {
			return fmt.Errorf("cannot use the action %q: give a name and the seconds that it takes, as in {name: checkpoint, seconds: 60}", action.Name)
		}
	}
	if err := cmp.Or(c.Site.validate(), c.Only.Validate()); err != nil || offline {
		return err
	}
	return cmp.Or(c.Delivery.Validate(), c.Acting.Validate(), c.Learning.Validate(), c.Listen.Validate(), c.Monitor.Validate())
}
