package savedmodel

// Field numbers, by message, from TensorFlow's .proto files.
const (
	entryKey, entryValue = 1, 2

	modelSchemaVersion, modelMetaGraph = 1, 2

	metaInfo, metaGraphDef, metaSignature = 1, 2, 5
	infoTag                               = 4

	signatureInput, signatureOutput, signatureMethod = 1, 2, 3
	portName, portType, portShape                    = 1, 2, 3
	shapeDim, shapeUnknownRank, dimSize              = 2, 3, 1

	graphNode, graphLibrary, libraryFunction = 1, 2, 1
	nodeName, nodeOp, nodeInput, nodeAttr    = 1, 2, 3, 5

	attrString, attrInt, attrFloat, attrBool = 2, 3, 4, 5
	attrList, attrType, attrTensor, attrFunc = 1, 6, 8, 10
	listInt, funcName                        = 3, 1

	functionSignature, functionNode, functionReturn = 1, 3, 4
	opName, opInput, opOutput, argName              = 1, 2, 3, 1

	tensorType, tensorShape, tensorContent              = 1, 2, 4
	tensorFloats, tensorInts, tensorInt64s, tensorBools = 5, 7, 10, 11
)

// DataType is TensorFlow's number for an element type.
type DataType int

// The element types whose constants can be read.
const (
	Float DataType = 1
	Int32 DataType = 3
	Int64 DataType = 9
	Bool  DataType = 10
)
