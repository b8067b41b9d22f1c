package elasticsearch

import (
	"encoding/base64"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"forewarn/internal/config/secret"
	"forewarn/internal/config/tlsconf"
)

// Settings names an Elasticsearch or OpenSearch cluster.
type Settings struct {
	URL       string         `yaml:"url"`   // one, or several with commas or spaces between them
	URLs      []string       `yaml:"urls"`  // more of the same cluster
	Index     string         `yaml:"index"` // what the names of the indices begin with
	ILMPolicy string         `yaml:"ilm_policy"`
	Username  string         `yaml:"username"`
	Password  secret.Value   `yaml:"password"`
	APIKey    secret.Value   `yaml:"api_key"`
	TLS       tlsconf.Client `yaml:"tls"`
	UseProxy  bool           `yaml:"use_proxy"` // obey HTTPS_PROXY, HTTP_PROXY and NO_PROXY
}

// nextURL wants a scheme after the comma, which may also be part of a password.
var nextURL = regexp.MustCompile(`(?i)[,\s]+(https?://)`)

// Addresses returns each URL as it was given, with any credentials.
func (s Settings) Addresses() []string {
	list := strings.Trim(s.URL+" "+strings.Join(s.URLs, " "), ", ")
	return strings.Split(nextURL.ReplaceAllString(list, "\n$1"), "\n")
}

// nodes returns the URLs without their credentials, which serve for all of them.
// No error quotes a URL: a mistyped one may hold a password anywhere.
func (s Settings) nodes() (bases []string, user *url.Userinfo, err error) {
	for _, given := range s.Addresses() {
		address, err := url.Parse(given)
		switch {
		case err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" ||
			strings.Contains(address.Path, "@") || strings.Contains(address.Host, ",") || strings.ContainsAny(given, "?# "):
			return nil, nil, errors.New("the Elasticsearch url must look like https://HOST:9200, with any special character in a password percent-encoded")
		case len(bases) > 0 && !strings.HasPrefix(bases[0], address.Scheme+":"):
			return nil, nil, errors.New("the urls of one cluster must all begin with https://, or all with http://")
		case address.User != nil && user != nil && address.User.String() != user.String():
			return nil, nil, errors.New("the urls of one cluster hold different credentials: give them once")
		case address.User != nil:
			user, address.User = address.User, nil
		}
		if base := strings.TrimRight(address.String(), "/"); !slices.Contains(bases, base) {
			bases = append(bases, base)
		}
	}
	return bases, user, nil
}

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func basicToken(user *url.Userinfo) string {
	password, _ := user.Password()
	return encode(user.Username() + ":" + password)
}

// credentials returns the two words of the Authorization header, or none.
func (s Settings) credentials(inURL *url.Userinfo) (scheme, token string, err error) {
	basic, key := s.Username != "" || s.Password.IsSet(), s.APIKey.Reveal()
	switch {
	case basic && key != "", inURL != nil && (basic || key != ""):
		return "", "", errors.New("give only one of username with password, api_key, and credentials in the url")
	case basic && (s.Username == "" || !s.Password.IsSet()):
		return "", "", errors.New("username and password go together: give both")
	case basic:
		return "Basic", basicToken(url.UserPassword(s.Username, s.Password.Reveal())), nil
	case inURL != nil:
		return "Basic", basicToken(inURL), nil
	case strings.Contains(key, ":"):
		return "ApiKey", encode(key), nil
	case strings.ContainsFunc(key, unicode.IsSpace):
		return "", "", errors.New("api_key holds white space: give the encoded key alone, or ID:KEY")
	case key != "":
		return "ApiKey", key, nil
	}
	return "", "", nil
}

// secretsOf returns a token, and the password or key within it. A name that comes with no password is itself the secret.
func secretsOf(token string) []string {
	decoded, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(token, "="))
	switch name, password, paired := strings.Cut(string(decoded), ":"); {
	case !paired:
		return []string{token}
	case password == "":
		return []string{token, name}
	default:
		return []string{token, password}
	}
}
