package main

import (
	"errors"
	"net/url"
	"slices"

	"forewarn/internal/config"
	"forewarn/internal/deliver"
	"forewarn/internal/deliver/sink/elasticsearch"
	"forewarn/internal/ingest/index"
)

// sortOut divides LOGS into paths and index patterns.
func (l *logs) sortOut(arguments []string, configFile string) error {
	for _, argument := range slices.Compact(slices.Sorted(slices.Values(arguments))) {
		at, isIndex, err := index.Locate(argument)
		if err != nil {
			return err
		}
		if !isIndex {
			l.paths = append(l.paths, argument)
			continue
		}
		settings, err := clusterSettings(at, l.config.Delivery.Sinks, configFile)
		if err != nil {
			return err
		}
		cluster, err := elasticsearch.Connect(settings)
		if err != nil {
			return err
		}
		l.indices = append(l.indices, index.New(cluster, at.Pattern, l.parser.Zone))
	}
	return nil
}

// clusterSettings reads a sink's secrets only when they are to go to that sink's own cluster.
func clusterSettings(at index.Location, sinks []deliver.Sink, configFile string) (elasticsearch.Settings, error) {
	sink := slices.IndexFunc(sinks, func(s deliver.Sink) bool {
		return s.Elasticsearch != nil && slices.ContainsFunc(s.Elasticsearch.Addresses(), at.IsServedBy)
	})
	switch address, _ := url.Parse(at.URL); {
	case sink < 0 && at.URL == "":
		return elasticsearch.Settings{}, errors.New("index:PATTERN needs --config with an elasticsearch sink; or give the whole URL, as 'https://HOST:9200/logs-*'")
	case sink < 0:
		return elasticsearch.Settings{URL: at.URL}, nil
	case address.User != nil: // a reader's own account
		return elasticsearch.Settings{URL: at.URL, TLS: sinks[sink].Elasticsearch.TLS, UseProxy: sinks[sink].Elasticsearch.UseProxy}, nil
	}
	return config.LoadCluster(configFile, sink)
}
