// Package limits states how much input Forewarn takes from a sender.
// Each limit is well above real use; past it the refusal is quick and counted.
package limits

const (
	// LineBytes bounds one log line. Fluent Bit's tail stops at 32 KiB unless told otherwise.
	LineBytes = 1 << 20

	// MessageBytes bounds one Forward message as sent. Fluent Bit's chunks are about 2 MB.
	MessageBytes = 32 << 20

	// ChunkBytes bounds one chunk of entries, after decompression.
	ChunkBytes = 64 << 20

	// ChunkRecords bounds the records of one chunk, each of which costs memory however short it is.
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
