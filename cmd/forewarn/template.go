package main

import (
	"fmt"
	"regexp"

	"github.com/spf13/cobra"

	"forewarn/internal/deliver/sink/elasticsearch"
)

func templateCommand() *cobra.Command {
	var index, ilmPolicy, replicas string
	cmd := &cobra.Command{
		Use:   "template",
		Short: "Print the Elasticsearch or OpenSearch index template, to install it by hand",
		Example: `  forewarn template | curl -u admin -X PUT -H 'Content-Type: application/json' \
    --data-binary @- https://search.example.org:9200/_index_template/forewarn`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if replicas == "none" {
				replicas = ""
			} else if !regexp.MustCompile(`^\d+-(\d+|all)$`).MatchString(replicas) {
				return fmt.Errorf("--replicas cannot be %q: give a range such as 0-2, or none", replicas)
			}
			template, err := elasticsearch.NewTemplate(index, ilmPolicy)
			if err == nil {
				_, err = cmd.OutOrStdout().Write(template.JSON(replicas))
			}
			return err
		},
	}
	cmd.Flags().StringVar(&index, "index", elasticsearch.DefaultIndex, "the sink's index `prefix`, which is also the template's name")
	cmd.Flags().StringVar(&ilmPolicy, "ilm-policy", "", "`name` of a lifecycle policy for new indices (Elasticsearch only)")
	cmd.Flags().StringVar(&replicas, "replicas", elasticsearch.DefaultReplicas,
		"`range` for auto_expand_replicas: 0-2 for OpenSearch that balances three zones, none for Elastic Serverless")
	return cmd
}
