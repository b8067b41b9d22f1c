// Package limits states how much input Forewarn takes from a sender.
// Each limit is well above real use; past it the refusal is quick and counted.
package limits

const (
	// LineBytes bounds one log line. Fluent Bit's tail stops at 32 KiB unless told otherwise.
	LineBytes = 1 << 20

	// MessageBytes bounds one message of Kafka or syslog, and a Forward message of a single record.
	MessageBytes = 32 << 20

	// ForwardBytes bounds a Forward message of many records, as sent. Fluentd's file buffer makes chunks of 256 MiB.
	ForwardBytes = 272 << 20

	// A compressed message may unpack to ForwardBytes or to UnpackedRatio times its size, but never past UnpackedBytes.
	UnpackedRatio = 100
	UnpackedBytes = 8 << 30

	// ChunkBytes bounds entries that cannot be cut into pieces: a single one, or all that follows damage.
	ChunkBytes = 64 << 20

	// ChunkRecords bounds the records that are decoded at once, each of which costs memory however short it is.
	ChunkRecords = 1 << 19

	// PieceBytes and PieceEntries bound what is decoded and stored at once. A larger chunk is taken in pieces.
	PieceBytes   = 4 << 20
	PieceEntries = 1 << 16

	// Fields bounds the keys of one record.
	Fields = 4096

	// Nesting bounds how many msgpack arrays and maps may be open at once.
	Nesting = 64

	// Connections bounds the open connections of one listener.
	Connections = 1024
)
